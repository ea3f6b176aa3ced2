from fipple.settings import limit_maths_threads

limit_maths_threads()
