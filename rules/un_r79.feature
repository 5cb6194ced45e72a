Feature: UN R79, automated lane changes
  Modelled on the lane change of UN Regulation No. 79 as secondary sources give it; the regulation's own text was
  not consulted. Passing is no claim of compliance.

  Where it departs: the critical distance is judged when the agent decides, not when a tyre reaches the line, and
  a follower that is slower than the agent still needs one second of the agent's travel. Indicators do not exist.
  The lateral jerk is taken over one tick, where the regulation averages it over half a second.

  @R79-1
  Scenario Outline: R79-1 The agent does not move <side> in front of a follower within the critical distance
    Given the gap behind in the <side> lane is below the R79 critical distance in the <side> lane
    Then the agent does not change lane <side>

    Examples:
      | side  |
      | left  |
      | right |

  @R79-2 @may-not-occur
  Scenario: R79-2 A lane change ends within 5 s
    When the agent changes lane
    Then the agent is settled in its lane within 5 s

  @R79-3 @may-not-occur
  Scenario: R79-3 A lane change is gentle
    highway-env has no friction, and steers a meta-action agent sideways at up to 34 m/s². Such an agent therefore
    fails this whenever it changes lane.

    When the agent changes lane
    Then the lateral acceleration is at most 1 m/s² until the agent is settled in its lane
    And the lateral jerk is at most 5 m/s³ until the agent is settled in its lane
