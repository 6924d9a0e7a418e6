find_package(GIF REQUIRED)
gridlens_tests(figure gridlens_cairo GIF::GIF)
