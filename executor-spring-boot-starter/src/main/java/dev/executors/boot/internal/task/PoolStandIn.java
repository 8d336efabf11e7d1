package dev.executors.boot.internal.task;

import java.util.concurrent.Executor;

/** An executor that passes every task to one pool, on the caller's thread. */
public interface PoolStandIn {

    Executor pool();
}
