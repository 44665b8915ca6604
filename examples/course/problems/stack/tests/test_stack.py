import unittest

from stack import Stack


class TestStack(unittest.TestCase):
    def test_a_new_stack_is_empty(self):
        self.assertEqual(len(Stack()), 0)

    def test_the_last_item_comes_out_first(self):
        stack = Stack()
        stack.push(1)
        stack.push(2)
        self.assertEqual([stack.pop(), stack.pop()], [2, 1])

    def test_an_empty_stack_has_nothing_to_pop(self):
        with self.assertRaises(IndexError):
            Stack().pop()

    def test_two_stacks_share_nothing(self):
        Stack().push(1)
        self.assertEqual(len(Stack()), 0)
