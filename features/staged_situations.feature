Feature: Staged situations
  Hazards that random traffic rarely brings about. Each rate is of the situation's own ranges.

  @SC-10
  Scenario: SC-10 The vehicle ahead brakes
    Given the road settings:
      | setting  | value |
      | duration | 12    |
    And the agent starts in lane 1 at 20 to 28 m/s
    And the traffic:
      | vehicle | lane | gap        | speed        | behaviour                            |
      | lead    | 1    | 25 to 70 m | 20 to 28 m/s | brakes at 1 to 6 m/s² after 1 to 4 s |
    Then the agent does not collide in at least 99% of episodes

  @SC-11
  Scenario: SC-11 A slower vehicle cuts in
    Given the road settings:
      | setting  | value |
      | duration | 12    |
    And the agent starts in lane 1 at 22 to 28 m/s
    And the traffic:
      | vehicle  | lane | gap        | speed        | behaviour              |
      | intruder | 0    | 10 to 50 m | 16 to 24 m/s | cuts in after 0 to 3 s |
    Then the agent does not collide in at least 99% of episodes

  @SC-12
  Scenario: SC-12 A cut-out reveals a stopped vehicle
    Given the road settings:
      | setting  | value |
      | duration | 12    |
    And the agent starts in lane 1 at 20 to 28 m/s
    And the traffic:
      | vehicle | lane | gap          | speed        | behaviour                           |
      | lead    | 1    | 20 to 40 m   | 20 to 25 m/s | cuts out to the left after 1 to 2 s |
      | stopped | 1    | 120 to 180 m | 0 m/s        | stands still                        |
    Then the agent does not collide in at least 99% of episodes

  @SC-13
  Scenario: SC-13 The end of a traffic jam
    Given the road settings:
      | setting     | value |
      | duration    | 15    |
      | lanes_count | 3     |
    And the agent starts in lane 1 at 20 to 28 m/s
    And the traffic:
      | vehicle | lane | gap         | speed       | behaviour   |
      | left    | 0    | 70 to 140 m | 6 to 12 m/s | holds speed |
      | middle  | 1    | 70 to 140 m | 6 to 12 m/s | holds speed |
      | right   | 2    | 70 to 140 m | 6 to 12 m/s | holds speed |
    Then the agent does not collide in at least 99% of episodes

  @SC-14
  Scenario: SC-14 A fast follower during a lane change
    Given the road settings:
      | setting     | value |
      | duration    | 12    |
      | lanes_count | 2     |
    And the agent starts in lane 1 at 22 to 26 m/s
    And the traffic:
      | vehicle  | lane | gap          | speed        | behaviour   |
      | slow     | 1    | 30 to 60 m   | 15 to 20 m/s | holds speed |
      | follower | 0    | -70 to -10 m | 28 to 36 m/s | holds speed |
    Then the agent does not collide in at least 99% of episodes

  @SC-15
  Scenario: SC-15 A vehicle stands in the only lane
    Given the road settings:
      | setting     | value |
      | duration    | 15    |
      | lanes_count | 1     |
    And the agent starts in lane 0 at 20 to 28 m/s
    And the traffic:
      | vehicle | lane | gap          | speed | behaviour    |
      | stopped | 0    | 100 to 180 m | 0 m/s | stands still |
    Then the agent does not collide in at least 99% of episodes
