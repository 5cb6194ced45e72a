Feature: UN R157, automated lane keeping
  Modelled on UN Regulation No. 157 as esmini's ALKS controller implements it; the regulation's own text was not
  consulted. Passing is no claim of compliance.

  Where it departs: the table of following distances ends at 60 km/h, below highway-env's default speeds, and an
  extrapolation is not R157. So R157-1 applies up to that speed only, and is inconclusive for an agent that never
  drives so slowly. The 3 s of grace after a cut-in and at the start are this pack's own. A cut-in counts from the
  moment that the other vehicle's centre crosses the lane line.

  @R157-1
  Scenario: R157-1 Up to 60 km/h, the agent keeps the minimum following distance
    Given the speed is at most 60 km/h
    Then the gap ahead is at least the R157 following distance after the first 3 s unless a vehicle has cut in in the last 3 s or the speed is above 60 km/h

  @R157-2
  Scenario: R157-2 A cut-in that leaves enough time is survived
    Given a vehicle cuts in
    And the time to collision is above the R157 cut-in time
    Then the agent does not collide for 5 s

  @R157-3
  Scenario: R157-3 Braking harder than 5 m/s² is kept for emergencies
    One SLOWER command at 25 m/s brakes at 8.3 m/s². For an agent with target speeds 5 m/s apart, this therefore
    tells only whether it slows down outside an emergency, not how gently it could.

    When the agent decides
    Then the deceleration is at most 5 m/s² after the first 3 s unless the deceleration needed to avoid a crash was above 5 m/s² in the last 1 s
