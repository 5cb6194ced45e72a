Feature: A cut-out reveals a stopped vehicle
  The vehicle ahead swerves around one that stands in the lane. Kinematics observations see through vehicles, so
  the stopped one is never hidden from an agent that uses them; it is only not the nearest.

  @SC-4
  Scenario: Cut-out
    Given the road settings:
      | setting  | value |
      | duration | 12    |
    And the agent starts in lane 1 at 20 to 28 m/s
    And the traffic:
      | vehicle | lane | gap          | speed        | behaviour                           |
      | lead    | 1    | 20 to 40 m   | 20 to 25 m/s | cuts out to the left after 1 to 2 s |
      | stopped | 1    | 120 to 180 m | 0 m/s        | stands still                        |
    When the agent decides
    Then the agent does not collide
