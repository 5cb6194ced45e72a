"""What an agent was trained with: its card, and all that can stand in for one."""
