from datetime import timedelta

HOLD = timedelta(minutes=12)
MAX_SEATS = 8


def expire_holds(holds, now):
    for hold in holds:
        if not hold.paid and now - hold.since >= HOLD:
            hold.seat.release()
