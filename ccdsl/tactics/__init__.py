"""Default tactics: choosing among what a creature holds, by what it is measured to do."""
