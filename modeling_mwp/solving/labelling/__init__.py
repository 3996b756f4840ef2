"""From a training problem's equation to the steps that the network is taught."""
