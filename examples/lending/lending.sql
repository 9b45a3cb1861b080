-- Makes lending.db: a workshop that lends its tools. Every name and figure is made up.
create table tools (
  id integer primary key,
  name text not null unique,
  kind text not null,
  daily_fee money not null
);
insert into tools (name, kind, daily_fee) values
  ('Cordless drill', 'power', 4), ('Circular saw', 'power', 6.5), ('Orbital sander', 'power', 3.5),
  ('Torque wrench', 'hand', 2), ('Block plane', 'hand', 1.5), ('Laser level', 'measuring', 5),
  ('Hedge trimmer', 'garden', 5.5), ('Wheelbarrow', 'garden', 2.5);

create table loans (
  id integer primary key,
  tool_id integer not null references tools,
  bench text not null,
  lent text not null,
  due text not null,
  returned text
);
create index loans_by_tool on loans (tool_id);

-- Loans come closer together as summer nears. Some of the last ones are still out.
with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 72),
  days (n, lent) as (select n, date('2025-01-02', (n * (240 - n) / 68) || ' days') from numbers)
insert into loans (tool_id, bench, lent, due, returned)
select
  1 + (n * n / 3 + n / 5) % 8,
  'Bench ' || (1 + n * 7 % 5),
  lent,
  date(lent, '7 days'),
  iif(n > 62 and n % 3 > 0, null, date(lent, (1 + n * 5 % 11) || ' days'))
from days;

create table fee_changes (tool text not null, old_fee money, new_fee money);
insert into fee_changes values ('Laser level', 4.5, 5);
