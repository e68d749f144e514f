"""Quality and speed, as `docs/benchmarks.md` reports them."""
