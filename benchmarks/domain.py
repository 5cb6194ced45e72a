"""A run over a domain with three faults, beside the plain one: python -m benchmarks.domain"""

from benchmarks.jobs import TEN, whole_job

DOMAIN = (
    "Given 2 to 5 lanes; And a traffic density of 0.5 to 1.5; And a position error of 0 to 1 m; "
    "And a perception delay of 0 to 300 ms; And the road friction is 0.5 to 1"
)


def main():
    runs = {"plain": TEN, "domain": [f"{DOMAIN}; {text}" for text in TEN]}
    rounds = [{name: whole_job(texts, 2_000) for name, texts in runs.items()} for _ in range(2)]
    plain, domain = (max(speeds[name] for speeds in rounds) for name in runs)
    print(f"plain {plain:,.0f} decisions/s, domain {domain:,.0f}: a ratio of {domain / plain:.2f}")


if __name__ == "__main__":
    main()
