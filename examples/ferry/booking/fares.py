def fare(route, age):
    if age < 4:
        return 0
    return route.price
