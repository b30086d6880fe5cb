"""What students may have, and when: the schedule, their package, their pack and their branch."""
