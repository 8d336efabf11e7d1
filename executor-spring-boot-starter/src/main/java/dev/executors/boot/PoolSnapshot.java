package dev.executors.boot;

import dev.executors.Setting;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A pool's settings at one revision.
 *
 * @param revision goes up by one with each change, from a number that no earlier start of the application had
 * @param settings the value in force of each setting that the pool has and uses
 * @param overrides what was set on top of the configuration
 * @param revertsAt when each timed override ends
 * @param sizeLimit the largest size that a request may set
 * @param notes what the pool {@linkplain PoolAdapter#notes says} about the change that this snapshot answers, if any
 */
public record PoolSnapshot(
        long revision,
        Map<Setting, Object> settings,
        Map<Setting, Object> overrides,
        Map<Setting, Instant> revertsAt,
        int sizeLimit,
        List<String> notes) {}
