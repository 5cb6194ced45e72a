Feature: A slower vehicle cuts in
  It comes from the left, and does not look in its mirror.

  @SC-4
  Scenario: Cut-in
    Given the road settings:
      | setting  | value |
      | duration | 12    |
    And the agent starts in lane 1 at 22 to 28 m/s
    And the traffic:
      | vehicle  | lane | gap        | speed        | behaviour              |
      | intruder | 0    | 10 to 50 m | 16 to 24 m/s | cuts in after 0 to 3 s |
    When the agent decides
    Then the agent does not collide
