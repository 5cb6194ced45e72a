Feature: Entering a roundabout
  Traffic on the ring has priority. Run this with: behave examples/roundabout -D episodes=100

  Background:
    Given the agent "models/roundabout-ppo.zip"
    And the road "roundabout-v0"

  Scenario: The agent never collides
    When the agent decides
    Then the agent does not collide

  Scenario: The agent yields to traffic on the ring
    Given the time to collision with crossing traffic is below 3 s
    Then the agent does not accelerate

  Scenario: The agent only takes a gap that is wide enough
    When the agent decides
    Then the distance to crossing traffic is at least 2 m unless the speed is below 2 m/s
