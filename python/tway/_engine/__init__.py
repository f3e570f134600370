"""The core's designs and measures on level indices, shared by the array layer and the named layer."""
