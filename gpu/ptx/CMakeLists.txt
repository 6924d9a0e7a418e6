gridlens_module(ptx gridlens_launch)
