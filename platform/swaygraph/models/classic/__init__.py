"""The two classic estimators of influence, which SIDL is compared with."""
