"""The comparison grid."""
