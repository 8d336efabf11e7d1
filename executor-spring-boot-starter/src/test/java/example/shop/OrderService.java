package example.shop;

import org.springframework.scheduling.annotation.Async;

/**
 * The asynchronous methods of a staged application. They are outside the starter's package, so that a diagnosis takes
 * them for the application's code.
 */
public class OrderService {

    /** The body of a task, which each staged incident chooses. */
    public interface Work {
        void run() throws Exception;
    }

    @Async("orders")
    public void fulfil(Work work) throws Exception {
        work.run();
    }

    @Async("orders")
    public void export(Work work) throws Exception {
        work.run();
    }
}
