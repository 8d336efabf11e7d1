package example;

import static example.Service.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import com.alibaba.druid.pool.DruidDataSource;
import com.jayway.jsonpath.JsonPath;
import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.ConnectionFactory;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

class DataSourcesTest {

    static class Migrating {
        @Bean
        InitializingBean migration(DataSource source) {
            return () -> source.getConnection().close();
        }
    }

    @Test
    void bootsPoolKeepsItsMetersAndIsHealthyWhileBusy() throws Exception {
        try (Service service = new Service(Migrating.class, "spring.datasource.hikari.maximum-pool-size=2")) {
            DataSource source = service.context.getBean(DataSource.class);
            ExecutorService borrowers = Executors.newFixedThreadPool(4);
            for (int i = 0; i < 4; i++) {
                borrowers.submit(() -> {
                    while (true) {
                        try (Connection held = source.getConnection()) {
                            Thread.sleep(2);
                        }
                    }
                });
            }
            try {
                soon().during(Duration.ofSeconds(4))
                        .until(() -> service.read("/dataSource/incidents")
                                .<List<?>>read("incidents")
                                .isEmpty());
                assertThat(service.read("/dataSource/diagnosis").<String>read("verdict"))
                        .isEqualTo("healthy");
            } finally {
                borrowers.shutdownNow();
            }
            System.gc();

            assertThat(service.actuator("executors/dataSource").body()).contains("completedTaskCount");
            assertThat(meter(service, "hikaricp.connections.max")).isEqualTo(2.0);
            assertThat(meter(service, "hikaricp.connections.usage")).isGreaterThan(100);
            assertThat(service.context.getBean(MeterRegistry.class).getMeters())
                    .filteredOn(meter -> "dataSource".equals(meter.getId().getTag("name")))
                    .extracting(meter -> meter.getId().getName())
                    .filteredOn(name -> name.startsWith("executor"))
                    .containsExactlyInAnyOrder("executor.overridden", "executor.verdict");
        }
    }

    private static double meter(Service service, String name) {
        return JsonPath.read(service.actuator("metrics/" + name).body(), "measurements[0].value");
    }

    static class Several {
        @Bean
        @Primary
        DataSource lazy() {
            var proxy = new LazyConnectionDataSourceProxy();
            proxy.setTargetDataSource(new DelegatingDataSource(hikari()));
            return proxy;
        }

        @Bean
        DataSource tenants() {
            var router = new AbstractRoutingDataSource() {
                @Override
                protected Object determineCurrentLookupKey() {
                    return null;
                }
            };
            DataSource first = hikari();
            router.setTargetDataSources(Map.of("eu", first, "us", hikari()));
            router.setDefaultTargetDataSource(first);
            return router;
        }

        @Bean
        DataSource dbcp() {
            var source = new BasicDataSource();
            source.setUrl("jdbc:h2:mem:dbcp");
            return source;
        }

        @Bean
        DataSource druid() {
            return new DruidDataSource();
        }

        @Bean
        DataSource tomcatJdbc() {
            return new org.apache.tomcat.jdbc.pool.DataSource();
        }

        @Bean
        ConnectionPool r2dbc() {
            return new ConnectionPool(
                    ConnectionPoolConfiguration.builder(mock(ConnectionFactory.class, Mockito.RETURNS_MOCKS))
                            .initialSize(0)
                            .build());
        }

        private static DataSource hikari() {
            var source = new HikariDataSource();
            source.setJdbcUrl("jdbc:h2:mem:shop");
            return source;
        }
    }

    @Test
    void eachDataSourceIsAPoolOrUnmanaged() {
        try (Service service = new Service(
                Several.class, "management.metrics.enable.r2dbc=false", "management.health.r2dbc.enabled=false")) {
            assertThat(service.pools())
                    .containsKeys("lazy", "tenants-eu", "tenants-us")
                    .doesNotContainKey("tenants-default");
            assertThat(service.unmanaged()).contains("dbcp", "druid", "tomcatJdbc", "r2dbc");
            assertThat(service.context.getBean("druid", DruidDataSource.class).isInited())
                    .isFalse();
        }
    }
}
