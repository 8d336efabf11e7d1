package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest
@DirtiesContext
@Timeout(120)
class PlainTest {

    @Test
    void theInjectedPoolRunsTasks(@Autowired Shop shop) throws Exception {
        assertThat(shop.orders.submit(() -> Thread.currentThread().getName()).get())
                .startsWith("orders-");
    }
}
