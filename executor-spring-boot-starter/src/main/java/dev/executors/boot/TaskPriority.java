package dev.executors.boot;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives the tasks of an {@code @Async} method a priority, as {@link dev.executors.ManagedPool#withPriority} does.
 *
 * <p>The method must run on a declared pool whose {@code queue-type} is {@code priority}, and have no {@link TaskKey}.
 * Otherwise the application does not start.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TaskPriority {

    /** Of the tasks that wait, the highest starts first. A task that was given none has 0. */
    int value();
}
