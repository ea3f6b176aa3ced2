from fipple.settings.environment import limit_maths_threads

limit_maths_threads()
