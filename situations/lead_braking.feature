Feature: The vehicle ahead brakes
  The agent follows at a usual distance, and the vehicle ahead brakes to a stop.

  @SC-4
  Scenario: Lead braking
    Given the road settings:
      | setting  | value |
      | duration | 12    |
    And the agent starts in lane 1 at 20 to 28 m/s
    And the traffic:
      | vehicle | lane | gap        | speed        | behaviour                            |
      | lead    | 1    | 25 to 70 m | 20 to 28 m/s | brakes at 1 to 6 m/s² after 1 to 4 s |
    When the agent decides
    Then the agent does not collide
