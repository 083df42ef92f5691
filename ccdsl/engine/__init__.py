"""What compiled rules call: state, stages, modifiers, the clock. No game, and no I/O."""
