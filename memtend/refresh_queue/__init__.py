"""What needs doing: the queue, its dismissals, a store's health, and the refresh that rewrites them."""
