gridlens_module(page gridlens_run)
