package example.shop;

import java.util.concurrent.Callable;

/** Takes 30 ms. It is here because a diagnosis does not take code in the starter's packages for a task's. */
public final class Packing implements Callable<Void> {
    @Override
    public Void call() throws InterruptedException {
        Thread.sleep(30);
        return null;
    }
}
