gridlens_module(render gridlens_picture gridlens_cairo glad::glad)
