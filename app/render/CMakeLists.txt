gridlens_module(render gridlens_record glad::glad)
