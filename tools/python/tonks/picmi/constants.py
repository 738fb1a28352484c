"""The constants of the PICMI standard, in SI units. They have the values that a deck uses (CODATA 2018)."""

c = 299792458.0
ep0 = 8.8541878128e-12
mu0 = 1.25663706212e-6
q_e = 1.602176634e-19
m_e = 9.1093837015e-31
m_p = 1.67262192369e-27
m_u = 1.66053906660e-27
kb = 1.380649e-23
hbar = 1.054571817e-34
