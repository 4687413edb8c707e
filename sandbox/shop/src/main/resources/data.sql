insert into product (sku, name, price, stock) values
    ('KETTLE', 'Electric kettle', 25.00, 500),
    ('MUG', 'Stoneware mug', 6.50, 2000),
    ('TEAPOT', 'Glass teapot', 18.00, 120),
    ('GRINDER', 'Coffee grinder', 42.00, 3);

insert into orders (id, customer, status) values
    (1, 'Customer 1', 'SHIPPED'),
    (2, 'Customer 2', 'PLACED'),
    (3, 'Customer 3', 'PLACED'),
    (4, 'Customer 1', 'CANCELLED');

insert into order_line (id, order_id, sku, quantity, total) values
    (1, 1, 'KETTLE', 1, 25.00),
    (2, 1, 'MUG', 4, 26.00),
    (3, 2, 'TEAPOT', 2, 36.00),
    (4, 3, 'GRINDER', 1, 42.00),
    (5, 3, 'MUG', 2, 13.00),
    (6, 4, 'KETTLE', 2, 50.00);
