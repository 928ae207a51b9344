// Maps annotated beans to rows and back by reflection, behind a repository that is a dynamic proxy.
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

public class ObjectMapper {
    static final int ROUNDS = 220;

    @Retention(RetentionPolicy.RUNTIME)
    @interface Column { String value(); }

    public static class User {
        @Column("user_name") String name;
        @Column("age") int age;
        @Column("admin") boolean admin;

        public long score() { return name.length() * age + (admin ? 100 : 0); }
    }

    public static class Invoice {
        @Column("number") long number;
        @Column("amount") double amount;

        public long score() { return number + (long) amount; }
    }

    interface Repository {
        void save(int id, Object bean);
        <T> T load(int id, Class<T> type);
    }

    static class Table implements InvocationHandler {
        final Map<Object, Map<String, Object>> rows = new HashMap<>();
        final Map<Class<?>, Field[]> fields = new HashMap<>();

        public Object invoke(Object proxy, Method method, Object[] args) throws ReflectiveOperationException {
            boolean saving = method.getName().equals("save");
            Object bean = saving ? args[1] : ((Class<?>) args[1]).getConstructor().newInstance();
            if (saving) rows.put(args[0], new HashMap<>());
            Map<String, Object> row = rows.get(args[0]);
            for (Field field : fields.computeIfAbsent(bean.getClass(), Class::getDeclaredFields)) {
                String column = field.getAnnotation(Column.class).value();
                if (saving) row.put(column, field.get(bean));
                else field.set(bean, row.get(column));
            }
            return saving ? null : bean;
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Repository repository = (Repository) Proxy.newProxyInstance(ObjectMapper.class.getClassLoader(), new Class<?>[] {Repository.class}, new Table());
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (int id = 0; id < 10_000; id += 2) {
                User user = new User();
                user.name = "user" + id;
                user.age = (id + round) % 90;
                user.admin = id % 14 == 0;
                repository.save(id, user);
                Invoice invoice = new Invoice();
                invoice.number = (long) id * round;
                invoice.amount = id * 1.25;
                repository.save(id + 1, invoice);
            }
            for (int id = 0; id < 10_000; id++) {
                Class<?> type = id % 2 == 0 ? User.class : Invoice.class;
                sum = sum * 31 + (Long) type.getMethod("score").invoke(repository.load(id, type));
            }
        }
        System.out.println(sum);
    }
}
