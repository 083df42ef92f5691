"""`ccdsl.simulate`: a script as the set-up of a fight, and the workers that repeat the fight."""
