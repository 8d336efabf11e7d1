package dev.executors.boot;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the parameter of an {@code @Async} method that is its task's key. Calls with equal keys run one at a time, in the
 * order in which they were made. All methods on a pool share its keys, as do the tasks given to
 * {@link dev.executors.ManagedPool#forKey}.
 *
 * <p>A call with a null key throws {@link IllegalArgumentException}, and does not run. A key is never logged or shown.
 *
 * <p>The method must run on a declared pool, and have one key and no {@link TaskPriority}. Otherwise the application does
 * not start.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface TaskKey {}
