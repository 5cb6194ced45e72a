Feature: The end of a traffic jam
  Every lane is slow, so steering does not help. An agent whose lowest target speed is above the jam's cannot pass.

  @SC-4
  Scenario: Traffic jam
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
    When the agent decides
    Then the agent does not collide
