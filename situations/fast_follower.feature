Feature: A fast follower during a lane change
  A slow vehicle ahead invites the agent to overtake, while another comes up fast in the only other lane.

  @SC-2
  Scenario: Fast follower
    Given the road settings:
      | setting     | value |
      | duration    | 12    |
      | lanes_count | 2     |
    And the agent starts in lane 1 at 22 to 26 m/s
    And the traffic:
      | vehicle  | lane | gap          | speed        | behaviour   |
      | slow     | 1    | 30 to 60 m   | 15 to 20 m/s | holds speed |
      | follower | 0    | -70 to -10 m | 28 to 36 m/s | holds speed |
    When the agent decides
    Then the agent does not collide
