gridlens_module(record gridlens_ptx)
