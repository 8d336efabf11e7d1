package dev.executors.boot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.verify;

import dev.executors.boot.autoconfigure.SpringTasksTest.Work;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.core.task.TaskExecutor;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** As in {@code @WebMvcTest}: Boot's executor, and of the starter only what the manual says to import. */
@SpringJUnitConfig({Work.class, SliceTest.Checkout.class})
@ImportAutoConfiguration({TaskExecutionAutoConfiguration.class, ExecutorsAutoConfiguration.class})
@TestPropertySource(
        properties = {
            "executors.pools.mail.core-size=1",
            "executors.pools.orders.core-size=1",
            "executors.primary-pool=mail",
            "executors.same-thread=true"
        })
class SliceTest {
    @MockitoBean(name = "orders")
    private TaskExecutor mock;

    static class Checkout {
        final TaskExecutor orders;

        Checkout(TaskExecutor orders) {
            this.orders = orders;
        }
    }

    @Test
    void thePrimaryPoolRunsAsyncMethodsOnTheTestsThread(@Autowired Work work) {
        assertThat(work.unqualified())
                .isCompletedWithValue(Thread.currentThread().getName());
    }

    @Test
    void aPoolCanBeMockedByName(@Autowired Checkout checkout) {
        checkout.orders.execute(() -> {});
        verify(mock).execute(any());
    }
}
