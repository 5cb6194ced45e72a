Feature: Interstate traffic rules
  Modelled on Maierhofer et al. (2020), "Formalization of Interstate Traffic Rules in Temporal Logic", with the
  parameters of commonroad-stl-monitor. Passing is no claim of compliance.

  Where it departs: only the nearest vehicle in a lane is looked at, so congestion and a queue are read from
  that one vehicle. G1, G2 and G4 allow 3 s for the start to settle, which never excuses a collision. G3 knows only
  the lane's speed limit. I3 leaves out U-turns.

  @G1
  Scenario: G1 Keep a safe distance, except just after a cut-in
    When the agent decides
    Then the gap ahead is at least the interstate safe distance after the first 3 s unless a vehicle has cut in in the last 3 s

  @G2
  Scenario: G2 Do not brake abruptly unless the gap is unsafe or the leader brakes nearly as hard
    One SLOWER command at 25 m/s brakes at 8.3 m/s². For an agent with target speeds 5 m/s apart, this therefore
    tells only whether it slows down without a reason ahead, not how gently it could.

    When the agent decides
    Then the deceleration is at most 2 m/s² after the first 3 s unless the gap ahead is below the interstate safe distance or the deceleration is at most the deceleration of the vehicle ahead plus 2 m/s²

  @G3
  Scenario: G3 Keep the speed limit
    When the agent decides
    Then the speed is at most the speed limit

  @G4
  Scenario: G4 Do not hold up traffic without a slow leader
    When the agent decides
    Then the speed is at least the speed limit minus 15 m/s after the first 3 s unless the speed of the vehicle ahead is below the speed limit minus 15 m/s

  @I1
  Scenario: I1 Do not stop, except in congestion or behind a standing vehicle
    When the agent decides
    Then the agent does not stop unless the speed of the vehicle ahead is at most 2.78 m/s

  @I2
  Scenario: I2 Do not pass on the right, except slowly past a queue
    The vehicle just passed is the one behind in the left lane. It counts as a queue at up to 16.67 m/s, which
    takes in slow traffic, and the agent may be 5.55 m/s faster.

    When the agent decides
    Then the agent does not pass on the right unless (the relative speed behind in the left lane is above -5.55 m/s and the speed of the vehicle behind in the left lane is at most 16.67 m/s)

  @I3
  Scenario: I3 Do not reverse
    When the agent decides
    Then the agent does not reverse
