gridlens_module(base fmt::fmt)
