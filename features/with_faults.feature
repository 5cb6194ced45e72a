Feature: Imperfect sensors and grip
  The sizes are examples of what a production vehicle may have on a dry road.

  @SC-9
  Scenario: SC-9 The agent does not collide with imperfect sensors and grip
    Given a position error of 0.5 m
    And a perception delay of 200 ms
    And vehicles are missed 2% of the time
    And the road friction is 0.9
    Then the agent does not collide in at least 99.5% of all episodes
