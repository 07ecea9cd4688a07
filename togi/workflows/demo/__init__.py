"""The real engine on a scratch repository. Only the agent is scripted."""
