Feature: Letting traffic merge
  A vehicle joins the agent's motorway from a ramp on the right.
  Run this with: behave examples/merge
  Remake the agent with: roadworthy improve examples/merge --out examples/merge/models/merge-ppo.zip --whole-budget --overwrite

  Background:
    Given the agent "models/merge-ppo.zip"
    And the road "merge-v0"

  Scenario: The agent does not collide
    When the agent decides
    Then the agent does not collide in at least 99.9% of all episodes

  @may-not-occur
  Scenario: The agent does not move over into a vehicle on its right
    Given another vehicle is near on the right
    When the agent changes lane right
    Then the agent does not collide for 3 s

  Scenario: The agent makes room for a vehicle that it is closing in on
    When the agent decides
    Then the time to collision is at least 1 s in at least 99.9% of all episodes

  Scenario: The agent keeps up with the traffic
    Then the average speed is at least 22 m/s
