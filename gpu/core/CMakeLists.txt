gridlens_module(core fmt::fmt Threads::Threads)
