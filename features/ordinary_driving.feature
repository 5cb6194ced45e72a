Feature: Ordinary driving
  Constraints that apply all the time, whatever the agent is doing.

  @SC-4
  Scenario: SC-4 The agent never collides
    This also catches the crashes that follow no manoeuvre at all, such as cruising into slower traffic.

    When the agent decides
    Then the agent does not collide

  @SC-5
  Scenario: SC-5 A short following distance is restored
    Tailgating leaves no time to react. The time headway is the gap to the vehicle ahead over the agent's speed.
    A cut-in can shorten it through no fault of the agent, and a fifth of all episodes start below 1 s, so what
    is judged is the recovery, and only once the start has settled.

    Given the time headway is below 1 s
    When the agent decides
    Then the time headway is at least 1 s within 5 s, after the first 3 s
