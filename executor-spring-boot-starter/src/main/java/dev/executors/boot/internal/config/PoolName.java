package dev.executors.boot.internal.config;

/** The name of a pool or scheduler, and the entry that first mentions it. */
record PoolName(String name, boolean scheduler, ConfigEntry declaredBy) {

    String path() {
        return Keys.groupOf(scheduler) + "." + name;
    }
}
