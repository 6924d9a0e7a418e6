gridlens_module(render gridlens_picture glad::glad)
