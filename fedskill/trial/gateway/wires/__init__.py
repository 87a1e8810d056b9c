"""The protocols that agent CLIs speak. Each is read here, to meter and record it, and never translated."""
