package dev.executors.boot;

import dev.executors.PoolSettings;
import dev.executors.PoolState;
import dev.executors.PoolStats;
import dev.executors.Setting;
import java.util.Set;

/**
 * Presents a pool of another kind to the {@link PoolRegistry}, which gives it the endpoint, validation and a history.
 * The methods should be quick, and must be safe to call from any thread. Calls of {@link #apply} never overlap.
 */
public interface PoolAdapter {

    /** What sort of pool this is, in a word for the endpoint and for messages, such as {@code tomcat}. */
    String kind();

    /** The pool's place in its life cycle. */
    PoolState state();

    /** The pool's counts now. Give {@link PoolStats#builder} those that it keeps. */
    PoolStats stats();

    /**
     * The settings in force, read from the pool itself. Give only those that it has. Leave out a max size that it can
     * never reach, which then follows the core size.
     */
    PoolSettings settings();

    /** The settings that {@link #apply} can change. The registry refuses the others. */
    Set<Setting> changeable();

    /**
     * Refuses valid settings that this pool cannot take, and changes nothing. It is called before each {@link #apply},
     * and for a dry run.
     *
     * @throws RefusedSettingsException with a {@link Problem} for each setting at fault. The message of any other
     *     {@code IllegalArgumentException} reaches the operator too, under the key {@code settings}.
     */
    default void check(PoolSettings settings) {}

    /** Puts the {@linkplain #changeable changeable} settings in force. */
    void apply(PoolSettings settings);
}
