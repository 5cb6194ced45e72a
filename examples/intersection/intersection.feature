Feature: Turning left at an intersection
  The agent comes from a side road, and has to yield.
  Run this with: behave examples/intersection
  Remake the agent with: roadworthy improve examples/intersection --out examples/intersection/models/intersection-ppo.zip --whole-budget --overwrite -D episodes=1000

  Background:
    Given the agent "models/intersection-ppo.zip"
    And the road "intersection-v0"

  Scenario: The agent does not collide
    When the agent decides
    Then the agent does not collide in at least 99% of all episodes

  Scenario: The agent yields when it is on a collision course
    Given the time to collision with crossing traffic is below 3 s
    Then the time to collision with crossing traffic is at least 3 s within 2 s, in at least 99% of all episodes

  Scenario: The agent only takes a gap that is wide enough
    When the agent decides
    Then the distance to crossing traffic is at least 2 m unless the speed is below 2 m/s, in at least 99% of all episodes

  Scenario: The agent does not wait for ever
    Then the average speed is at least 3 m/s

  Scenario: The agent gets across when there is a gap
    An episode lasts 13 s, of which the turn takes 9 s without any waiting.

    Then the agent arrives in at least 25% of all episodes
