"""What compiled rules call: state, stages, modifiers, the clock. It knows no game and does no I/O."""
